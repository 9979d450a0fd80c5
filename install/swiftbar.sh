#!/bin/sh
# vord for SwiftBar. Save this as vord.sh in the plugin folder, and make it executable.
# For xbar, which has no streams, name it vord.5s.sh and take out --watch.
# <xbar.title>vord</xbar.title>
# <xbar.desc>Which coding agent needs you</xbar.desc>
# <swiftbar.type>streamable</swiftbar.type>
export LANG="${LANG:-en_US.UTF-8}" PATH="$PATH:/opt/homebrew/bin:/usr/local/bin"
exec 'vord-status' --watch --format swiftbar
