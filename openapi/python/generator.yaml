# The generator knows bytes by one media type only.
content_type_overrides:
  application/zip: application/octet-stream
