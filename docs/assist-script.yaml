# Add to scripts.yaml, then expose the script to Assist.
ask_the_agent:
  alias: Ask the agent
  description: >-
    Asks the coding agent to investigate or change the Home Assistant configuration. Give task_id
    to answer its question or to go on with an earlier task.
  mode: parallel
  fields:
    request:
      description: What the user wants, or their answer.
      required: true
      selector:
        text:
    task_id:
      description: The task to go on with. Leave it out for a new one.
      selector:
        text:
  sequence:
    - if: "{{ task_id | default('') != '' }}"
      then:
        - action: agent_terminal.continue_task
          data:
            task_id: "{{ task_id }}"
            prompt: "{{ request }}"
            wait: 45
          response_variable: task
      else:
        - action: agent_terminal.start_task
          data:
            prompt: "{{ request }}"
            wait: 45
          response_variable: task
    - variables:
        answer:
          task_id: "{{ task.task_id }}"
          status: "{{ task.status }}"
          summary: "{{ task.summary or 'It is still at work. The result will be in Chats.' }}"
          question: "{{ task.question }}"
    - stop: The agent has answered, or is still at work.
      response_variable: answer
