"""Who reaches which memory: credentials, quotas, the open memories and provisioning."""
