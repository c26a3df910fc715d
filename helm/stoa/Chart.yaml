apiVersion: v2
name: stoa
description: A self-hosted agent service for a team
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
