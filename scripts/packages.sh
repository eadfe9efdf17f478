# shellcheck shell=bash
# Sourced by the other scripts.

# install_missing PACKAGE...: installs those Debian packages that are absent.
# Where there is no apt, it names them and leaves the rest to the user.
install_missing() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so these are assumed to be installed: $*" >&2
    return
  fi

  local package status missing=() as_root=()
  for package in "$@"; do
    status=$(dpkg-query --show --showformat='<${db:Status-Status}>' "$package" 2>/dev/null) || true
    [[ $status == *"<installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the install may not need it.
  "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -q --yes --no-install-recommends "${missing[@]}"
}
