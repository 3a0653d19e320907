# shellcheck shell=bash
# Sourced by the other scripts.

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# One unreachable source fails the update, though the others may well hold the packages.
update_package_lists() {
  as_root apt-get update -qq >&2 || true
}

# Installs those of the named Debian packages that are missing, with sudo unless run as root.
# Where there is no apt it names them and returns, since the system may have them by other names.
require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "note: no apt here; this needs your system's equivalents of: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -qx installed || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "installing ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# A linker, the Vulkan loader, and lavapipe: a driver that needs no GPU.
require_vulkan() {
  require_packages gcc libc6-dev libvulkan1 mesa-vulkan-drivers "$@"
}

# An X server that needs no screen, the libraries that a window loads, and a tool to drive it.
require_display() {
  require_packages xvfb xdotool libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
}
