# yaml-language-server: $schema=../policy.schema.json
version: 1
