# Checks that this server is known to fail. Give the reason after the colon.
formatVersion: 1
knownFailures:
  errors.envelope:
  models.get.unknown: Fixed in the next release.
