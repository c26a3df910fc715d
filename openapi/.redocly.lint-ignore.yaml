openapi.json:
  # These take no input and need no sign-in, so they have no 4xx to give.
  operation-4xx-response:
    - "#/paths/~1api~1v1~1auth~1methods/get/responses"
    - "#/paths/~1api~1v1~1setup/get/responses"
    - "#/paths/~1healthz/get/responses"
    - "#/paths/~1readyz/get/responses"
