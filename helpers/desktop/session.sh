#!/bin/sh
# Starts a screen and becomes the app, as its user: session.sh SCREEN_SOCKET MCP_NAME
set -eu
umask 077
run=$XDG_RUNTIME_DIR
exec >"$run/log" 2>&1 4<&0
(cat <&4 && kill -KILL 0) & # nothing outlives our caller

settings=.config/Claude/claude_desktop_config.json
mkdir -p .config/Claude .local/share/applications
[ -s $settings ] || echo '{}' >$settings
jq --arg name "$2" --arg socket "UNIX-CONNECT:$run/tools" \
    '.mcpServers[$name] = {command: "socat", args: ["-t60", "STDIO", $socket]}' $settings >$settings.new
mv $settings.new $settings
rm -f .config/*/Singleton* # locks that a stopped container left

# Signing in goes through a browser. An add-on may not make the namespaces of its sandbox.
flags="--no-sandbox --disable-dev-shm-usage --password-store=gnome-libsecret"
printf '%s\n' '[Desktop Entry]' Type=Application Name=Browser \
    "Exec=chromium $flags --no-first-run %U" >.local/share/applications/browser.desktop
xdg-mime default browser.desktop x-scheme-handler/http x-scheme-handler/https
xdg-mime default claude-desktop.desktop x-scheme-handler/claude

mkfifo "$run/display" "$run/bus-address"
Xtigervnc -displayfd 3 -nolisten tcp -nolisten unix -rfbport -1 -rfbunixpath "$1" \
    -SecurityTypes None -AlwaysShared -SendPrimary=0 -FrameRate 30 3>"$run/display" &
read -r number <"$run/display"
dbus-daemon --session --nofork --address="unix:path=$run/bus" --print-address >"$run/bus-address" &
read -r DBUS_SESSION_BUS_ADDRESS <"$run/bus-address"
export DISPLAY=":$number" DBUS_SESSION_BUS_ADDRESS

gnome-keyring-daemon --foreground --unlock --components=secrets <"$run/keyring-password" &
openbox --config-file "$run/openbox.xml" &
# shellcheck disable=SC2086 # a list of flags
exec claude-desktop $flags
