# shellcheck shell=bash
# Sourced by the other scripts, from the project's root. Packages come from apt, or else from
# conda-forge. FACET_PACKAGES=apt or FACET_PACKAGES=conda makes the choice.

find_conda() {
  command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}"
}

can_use_apt() {
  grep -qsx ID=debian /etc/os-release &&
    { ((EUID == 0)) || id -Gn | grep -qw sudo || sudo -n true 2>/dev/null; }
}

# A build folder keeps to the packages with which it was made.
choose_packages() {
  if [[ -d build/env ]]; then
    echo conda
  elif [[ -f build/build.ninja ]] || can_use_apt || [[ -z $(find_conda) ]]; then
    echo apt
  else
    echo conda
  fi
}

# enter_environment FILE FOLDER: makes the folder a conda environment of that file, and uses it.
enter_environment() {
  local folder conda
  folder=$(realpath -m "$2")
  if ! cmp -s "$1" "$folder/environment.yml"; then
    conda=$(find_conda)
    if [[ -z $conda ]]; then
      echo "This needs micromamba, mamba or conda on PATH." >&2
      return 1
    fi
    echo "Installing the packages of $1 into $2"
    rm -rf "$folder"
    mkdir -p "$(dirname "$folder")"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet --file "$1" --prefix "$folder"
    cp "$1" "$folder/environment.yml"
  fi
  export PATH=$folder/bin:$PATH CMAKE_PREFIX_PATH=$folder
}

# install_missing PACKAGE...: installs those Debian packages that are absent.
# With conda, environment.yml stands for them all. With neither, it names them and leaves the rest to the user.
install_missing() {
  case ${FACET_PACKAGES:-$(choose_packages)} in
    apt) ;;
    conda)
      enter_environment environment.yml build/env
      return
      ;;
    *)
      echo "FACET_PACKAGES must be apt or conda." >&2
      return 1
      ;;
  esac
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "There is no apt or conda here, so these are assumed to be installed: $*" >&2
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
      echo "Or, without root, put micromamba, mamba or conda on PATH." >&2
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
