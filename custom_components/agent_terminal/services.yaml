start_task:
  fields:
    prompt: &prompt
      required: true
      example: Why did the hallway light stay off last night?
      selector:
        text:
          multiline: true
    agent: &agent
      selector:
        select:
          translation_key: agent
          options: [codex, claude]
    wait: &wait
      selector:
        number:
          min: 0
          max: 3600
          mode: box
          unit_of_measurement: s
continue_task: &follow_up
  fields:
    task_id: &task_id
      required: true
      selector:
        text:
    prompt: *prompt
    wait: *wait
reply_task: *follow_up
cancel_task: &one_task
  fields:
    task_id: *task_id
get_task: *one_task
list_tasks:
  fields:
    limit:
      default: 50
      selector:
        number:
          min: 1
          max: 500
          mode: box
    offset:
      default: 0
      selector:
        number:
          min: 0
          max: 100000
          mode: box
    status:
      selector:
        select:
          translation_key: status
          options: [queued, running, completed, needs_input, failed, cancelled, interrupted]
    order:
      default: updated_desc
      selector:
        select:
          translation_key: order
          options: [created_asc, updated_desc]
    summary:
      default: false
      selector:
        boolean:
start_login: &account
  fields:
    agent: *agent
logout: *account
get_login_status: *account
