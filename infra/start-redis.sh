#!/bin/sh
# Starts Redis as the queue needs it. The settings go through standard input, to keep the password off the command line.
set -eu
case "${REDISCLI_AUTH:-}" in
'' | *[!A-Za-z0-9_.-]*)
  echo 'The Redis password goes into a URL, so make it of letters, digits and _ . - alone: openssl rand -hex 24' >&2
  exit 2
  ;;
esac
exec redis-server - "$@" <<SETTINGS
requirepass $REDISCLI_AUTH
appendonly yes
maxmemory-policy noeviction
save ""
SETTINGS
