# Each runs in a live Core, and is then replayed. Every duration is one second.
- id: state_to
  triggers: {trigger: state, entity_id: binary_sensor.motion, to: "on"}
  actions: {action: light.turn_on, target: {entity_id: light.bed_light}, data: {brightness: 9}}
- id: state_from_old_syntax
  trigger: [{platform: state, entity_id: binary_sensor.motion, from: "on"}]
  action: [{service: past.note, data_template: {was: "{{ trigger.from_state.state }}"}}]
- id: any_change_of_two
  triggers: {trigger: state, entity_id: [binary_sensor.door, sensor.mood]}
  actions: {action: past.note, data: {of: "{{ trigger.entity_id }} {{ trigger.to_state.state }}"}}
- id: attribute
  triggers: {trigger: state, entity_id: sensor.mood, attribute: level}
  actions: {action: past.note, data: {level: "{{ trigger.to_state.attributes.level }}"}}
- id: not_from_unavailable
  triggers: {trigger: state, entity_id: sensor.lux, not_from: unavailable, not_to: unavailable}
  actions: {action: past.note, data: {lux: "{{ trigger.to_state.state }}"}}
- id: state_for
  triggers: {trigger: state, entity_id: binary_sensor.motion, to: "on", for: 1}
  conditions:
    - {condition: state, entity_id: binary_sensor.motion, state: "on", for: 1}
  actions: &lux {action: past.note, data: {lux: "{{ states('sensor.lux') }}"}}
- id: numeric_above
  triggers: {trigger: numeric_state, entity_id: sensor.lux, above: 30}
  actions: *lux
- id: numeric_for
  triggers: {trigger: numeric_state, entity_id: sensor.lux, below: 30, for: 1}
  actions: *lux
- id: numeric_against_entity
  triggers: {trigger: numeric_state, entity_id: sensor.lux, above: input_number.limit}
  actions: *lux
- id: template_trigger
  triggers:
    trigger: template
    value_template: "{{ is_state('binary_sensor.motion', 'on') and states('sensor.lux') | int(99) < 30 }}"
  actions: *lux
- id: template_for
  triggers:
    trigger: template
    value_template: "{{ is_state('binary_sensor.door', 'on') }}"
    for: 1
  actions: *lux
- id: template_over_a_domain
  triggers: &motion {trigger: state, entity_id: binary_sensor.motion, to: "on"}
  actions:
    action: past.note
    data: {open: "{{ states.binary_sensor | selectattr('state', 'eq', 'on') | map(attribute='entity_id') | sort }}"}
- id: template_over_all_states
  triggers: *motion
  actions: {action: past.note, data: {sad: "{{ states | selectattr('state', 'eq', 'sad') | list | count }}"}}
- id: computed_entity_and_number_keys
  variables: {which: {1: lux}}
  triggers: *motion
  actions: {action: past.note, data: {value: "{{ states('sensor.' ~ which[1]) }}"}}
- id: conditions
  triggers: *motion
  conditions:
    - or:
        - {condition: numeric_state, entity_id: sensor.lux, below: 30}
        - {condition: state, entity_id: sensor.mood, state: [sad, cross]}
    - not: ["{{ is_state('binary_sensor.door', 'unavailable') }}"]
  actions: *lux
- id: who_and_since_when
  triggers: {trigger: state, entity_id: input_boolean.guest}
  actions:
    action: past.note
    data:
      user: "u{{ trigger.to_state.context.user_id }}"
      since: "{{ states.binary_sensor.motion.last_changed.isoformat() }}"
- id: event
  triggers: {trigger: event, event_type: bell, event_data: {side: front}}
  actions: {action: past.note, data: {rings: "{{ trigger.event.data.rings }}"}}
- id: own_event
  mode: parallel
  triggers: [*motion, {trigger: event, event_type: echo, id: echo}]
  actions:
    - if: {condition: trigger, id: echo}
      then: *lux
      else: [{delay: 1}, {event: echo}]
- id: wait_template_with_time_out
  mode: parallel
  triggers: *motion
  actions:
    - {wait_template: "{{ is_state('binary_sensor.motion', 'off') }}", timeout: 1}
    - {action: past.note, data: {completed: "{{ wait.completed }}"}}
- id: wait_for_trigger_or_abort
  mode: parallel
  triggers: *motion
  actions:
    - wait_for_trigger: {trigger: state, entity_id: binary_sensor.motion, to: "off"}
      timeout: 1
      continue_on_timeout: false
    - *lux
- id: mode_single
  max_exceeded: silent
  triggers: &any_motion {trigger: state, entity_id: binary_sensor.motion}
  actions: &slow
    - {action: past.note, data: {begin: "{{ trigger.to_state.state }}"}}
    - delay: 1
    - {action: past.note, data: {end: "{{ trigger.to_state.state }}"}}
- {id: mode_restart, mode: restart, triggers: *any_motion, actions: *slow}
- {id: mode_parallel, mode: parallel, triggers: *any_motion, actions: *slow}
- id: mode_queued
  mode: queued
  max: 2
  max_exceeded: silent
  triggers: {trigger: state, entity_id: sensor.lux}
  actions:
    - {action: past.note, data: {lux: "{{ trigger.to_state.state }}"}}
    - wait_for_trigger: {trigger: state, entity_id: binary_sensor.door}
- id: choose
  triggers: {trigger: state, entity_id: sensor.mood, to: null}
  actions:
    choose:
      - conditions: "{{ trigger.to_state.state == 'sad' }}"
        sequence: {action: past.note, data: {cheer: up}}
      - conditions: {condition: state, entity_id: sensor.mood, state: cross}
        sequence: [{stop: Leave it}, *lux]
    default: *lux
- id: repeat_count_and_each
  triggers: *motion
  actions:
    - repeat: {count: 2, sequence: {action: past.note, data: {i: "{{ repeat.index }}"}}}
    - repeat: {for_each: [a, b], sequence: {action: past.note, data: {i: "{{ repeat.item }}"}}}
- id: repeat_while
  max_exceeded: silent
  triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
  actions:
    - delay: 1
    - repeat:
        while: {condition: state, entity_id: binary_sensor.door, state: "on"}
        sequence: [*lux, {wait_for_trigger: {trigger: event, event_type: beat}}]
- id: parallel
  mode: parallel
  triggers: *motion
  actions: {parallel: [{sequence: [{delay: 1}, *lux]}, {action: past.note, data: {first: 1}}]}
- id: error_ends_it
  triggers: {trigger: state, entity_id: sensor.lux}
  actions:
    - {action: past.note, data: {half: "{{ trigger.to_state.state | float / 2 }}"}}
    - {action: light.turn_on, entity_id: light.ceiling_lights, data: {brightness: "{{ 'x' if trigger.to_state.state == '50' else 1 }}"}}
    - {action: "past.{{ 'missing' if trigger.to_state.state == '10' else 'note' }}"}
    - *lux
- id: script_with_response
  triggers: *motion
  actions:
    - {action: script.double, data: {number: "{{ states('sensor.lux') | int(0) }}"}, response_variable: answer}
    - {action: past.note, data: {answer: "{{ answer.value }}"}}
- id: script_not_waited_for
  triggers: *motion
  actions:
    - {action: script.turn_on, target: {entity_id: script.later}, data: {variables: {word: hi}}}
    - *lux
- id: flag_that_a_person_resets
  triggers: *any_motion
  conditions: {condition: state, entity_id: input_boolean.greeted, state: "off"}
  actions: [{action: homeassistant.turn_on, entity_id: input_boolean.greeted}, *lux]
- id: counter_number_and_select
  triggers: *motion
  actions:
    - {action: counter.increment, target: {entity_id: counter.visits}}
    - {action: input_select.select_next, target: {entity_id: input_select.scene}}
    - action: input_text.set_value
      target: {entity_id: input_text.last}
      data: {value: "{{ states('counter.visits') }} {{ states('input_select.scene') }}"}
    - {action: past.note, data: {text: "{{ states('input_text.last') }}"}}
- id: reads_anothers_helper
  triggers: {trigger: state, entity_id: counter.visits}
  actions: {action: past.note, data: {visits: "{{ trigger.to_state.state }}"}}
- id: timer
  triggers:
    - {trigger: event, event_type: bell, event_data: {rings: 1}}
    - {trigger: event, event_type: timer.finished, event_data: {entity_id: timer.egg}, id: done}
  actions:
    - if: {condition: trigger, id: done}
      then: {action: past.note, data: {egg: "{{ states('timer.egg') }}"}}
      else: {action: timer.start, entity_id: timer.egg}
- id: throttled_by_last_triggered
  triggers: *any_motion
  conditions: "{{ not this.attributes.last_triggered or (now() - this.attributes.last_triggered).total_seconds() > 1 }}"
  actions: *lux
- id: turns_itself_off
  alias: Once
  triggers: *motion
  actions: [*lux, {action: automation.turn_off, target: {entity_id: "{{ this.entity_id }}"}}]
- id: purpose_trigger_on_an_area
  triggers: {trigger: light.turned_on, target: {area_id: kitchen}}
  actions: {action: past.note, data: {light: "{{ trigger.entity_id }}"}}
- id: zone
  triggers: {trigger: zone, entity_id: device_tracker.anna, zone: zone.home, event: leave}
  actions: *lux
- id: two_states_from_one_message
  triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
  actions: {action: past.note, data: {mood: "{{ states('sensor.mood') }}", lux: "{{ states('sensor.lux') }}"}}
- id: motion_light_blueprint
  use_blueprint:
    path: homeassistant/motion_light.yaml
    input:
      motion_entity: binary_sensor.motion
      light_target: {entity_id: light.office_rgbw_lights}
      no_motion_wait: 1
