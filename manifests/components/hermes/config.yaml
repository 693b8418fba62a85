# Mounted read-only in Hermes's home, and in /etc/hermes, from where Hermes fills in each ${…}.
model:
  provider: custom
  base_url: ${MODEL_URL}
  default: ${MODEL_NAME}
  api_key: ${MODEL_API_KEY}
  context_length: 65536  # Hermes refuses less than 64,000.
  max_tokens: 8192

# A build's log is text that anyone can write, so the model gets no tool. Even `skills` has one that writes.
platform_toolsets: {api_server: [], cron: []}
approvals: {mode: manual}  # By default a model approves commands.
skills: {external_dirs: [/opt/ariadne/skills], write_approval: true, creation_nudge_interval: 0}
agent: {max_turns: 4, environment_probe: false}

# Nothing carries over from one run to the next, calls the model unasked, or is downloaded.
memory: {memory_enabled: false, user_profile_enabled: false}
auxiliary: {title_generation: {enabled: false}}
curator: {enabled: false}
kanban: {dispatch_in_gateway: false}
lsp: {enabled: false}
model_catalog: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}

display: {turn_completion_explainer: false}  # It would add a paragraph to the answer.
