name: Harbour Dental
architecture: supervisor
entry_point: front_desk

company:
  name: Harbour Dental
  overview: We are a family dental practice, open on weekdays.

agents:
  - name: front_desk
    agent_type: supervisor
    supervised_agents: [scheduling, billing]

  - name: scheduling
    agent_type: python_agent
    description: Books appointments, such as a cleaning or a check-up.
    examples:
      - I'd like to book a cleaning on Tuesday.
      - Can I come in on Friday?
    tools: [find_slot, book_appointment]

  - name: billing
    agent_type: python_agent
    description: Prices, invoices and insurance.
    examples:
      - How much does it cost?
      - How much is a cleaning?

tools:
  - name: find_slot
    writes: false
  - name: book_appointment
    writes: true
    fence:
      requires: [find_slot]

policy:
  specialists:
    scheduling:
      permission: write_after_confirmation
      tools: [find_slot, book_appointment]
    billing: read_only
