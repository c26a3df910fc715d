existingSecret: stoa-keys
networkPolicy: {enabled: false}
backup: {enabled: true, existingClaim: old-backups, restore: stoa-20260101T031700Z.tar.gz}
