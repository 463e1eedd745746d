name: "Newsroom"
description: "Finds, counts and writes up"
architecture: "supervisor"
save_messages: true
persistent_state: true

agents:
  - name: "editor"
    agent_type: "supervisor"
    description: "Hands out the work"
    supervised_agents: ["reporter", "writer"]
    return_to_supervisor: true
    max_handoffs: 15
    streaming_config:
      enable_streaming: true
      show_output_to_user: true
    supervisor_prompt: |
      Have the reporter find the facts before the writer starts.

  - name: "reporter"
    agent_type: "react_agent"
    description: "Looks facts up in the archive"
    tools:
      - "archive_search"
    tool_calling:
      enabled: true
      max_iterations: 2
    streaming_config:
      show_output_to_user: false
      show_reasoning: true
    system_prompt: |
      Search the archive, and report what it holds.

  - name: "writer"
    agent_type: "llm_agent"
    description: "Writes a short piece"
    system_prompt: |
      Write one sentence from the facts.

entry_point: "editor"
