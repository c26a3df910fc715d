# The recommended rules, with warnings as errors.
extends: [recommended-strict]
telemetry: "off"
rules:
  no-invalid-media-type-examples: error
  no-invalid-parameter-examples: error
  no-invalid-schema-examples: error
  # The project has no licence to name.
  info-license: "off"
