# shellcheck shell=bash
# Sourced by the other scripts: finds or installs what they need, and builds.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# Cargo runs in the root, to find its configuration; a relative path is still meant from here.
if [[ -n ${CARGO_TARGET_DIR:-} && $CARGO_TARGET_DIR != /* ]]; then
  export CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
fi

note() { printf '==> %s\n' "$*" >&2; }

step() {
  note "$*"
  "$@"
}

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# Whether the second version is the first or later.
at_least() { printf '%s\n' "$1" "$2" | sort -C -V; }

oldest_node=20.19
node_is_recent() { have node && have npm && at_least "v$oldest_node" "$(node --version)"; }

# Whether the thing that this Debian package provides is here, however it was installed.
provided() {
  case $1 in
    build-essential) have cc ;;
    chromium) have chromium || have chromium-browser ;;
    ca-certificates) [[ -d /etc/ssl/certs ]] ;;
    postgresql) have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    *) have "$1" ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_be_root() {
  ((EUID == 0)) || { have sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120 "$@" </dev/null >&2
}

# Stoa starts a Postgres and a Redis of its own, so the packages' servers are not wanted.
install_packages() {
  local no_cluster=/etc/postgresql-common/createcluster.d/stoa-setup.conf status=0
  note "Installing $*"
  # One unreachable source is no reason to stop: the install says so if it mattered.
  apt_get update || true
  if [[ " $* " == *' postgresql '* ]]; then
    as_root mkdir -p "${no_cluster%/*}"
    echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
  fi
  apt_get install -y --no-install-recommends "$@" || status=$?
  as_root rm -f "$no_cluster"
  ((status == 0)) || fail "apt-get could not install: $*"
  if [[ " $* " == *' redis-server '* ]]; then
    if ! as_root invoke-rc.d redis-server stop >&2 || ! as_root update-rc.d redis-server disable >&2; then
      note "The system's redis-server may still be running. Stoa does not use it."
    fi
  fi
}

require_packages() {
  local package missing=()
  for package; do
    provided "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if [[ ! -e /etc/debian_version ]] || ! have apt-get; then
    fail "install your system's equivalents of these Debian packages, with their programs on PATH: ${missing[*]}"
  fi
  can_be_root || fail "packages are missing and sudo is not usable. As root, run: apt-get install ${missing[*]}"
  install_packages "${missing[@]}"
}

require_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
  # Just after rustup was installed, the shell has not picked it up yet.
  have cargo || PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
  if ! have cargo || ! found=$(cd "$root" && rustc --version 2>/dev/null | cut -d ' ' -f 2); then
    fail "Stoa needs Rust $wanted or later. Install it with rustup: https://rustup.rs"
  fi
  if ! at_least "$wanted" "$found"; then
    fail "Stoa needs Rust $wanted or later, and this is $found. Run 'rustup update', or see https://rustup.rs"
  fi
}

# Debian 12 and Ubuntu 24.04 package a Node that is too old, so the official build goes into the target folder.
require_node() {
  local home base=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/latest-v22.x architecture line archive
  node_is_recent && return
  home=$(target_dir)/node
  PATH=$home/bin:$PATH
  hash -r
  node_is_recent && return
  [[ -e /etc/debian_version ]] || fail "install Node $oldest_node or later, with npm"

  require_packages curl ca-certificates
  note "Installing Node in $home"
  architecture=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  line=$(curl -fsSL "$base/SHASUMS256.txt" | grep "linux-$architecture.tar.gz$") ||
    fail "could not download Node. Install Node $oldest_node or later, with npm"
  archive=${line##* }
  rm -rf "$home"
  mkdir -p "$home"
  (cd "$home" && curl -fsSLO "$base/$archive" && sha256sum --check --quiet <<<"$line" &&
    tar xzf "$archive" --strip-components=1 --no-same-owner && rm "$archive") || fail "could not install Node"
  hash -r
}

require_browser() {
  local browser=chromium
  [[ -z ${STOA_TEST_CHROMIUM:-} ]] || return 0
  # Debian has a build without the browser's own interface, in which the tests take a third less time.
  if grep -qsx ID=debian /etc/os-release; then browser=chromium-headless-shell; fi
  require_packages "$browser"
  STOA_TEST_CHROMIUM=$(command -v "$browser" || command -v chromium-browser)
  export STOA_TEST_CHROMIUM
}

# Fills a folder, unless it was last filled with the same things. The list is written last, so an interrupted
# install is done again.
provide() {
  local folder=$1 installer=$2
  shift 2
  [[ $(cat "$folder/.installed" 2>/dev/null) == "$*" ]] && return
  note "Installing $*"
  rm -rf "$folder"
  mkdir -p "${folder%/*}"
  "$installer" "$folder" "$@"
  echo "$*" >"$folder/.installed"
}

from_pip() {
  require_packages python3-venv
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

from_conda() {
  have micromamba || fail "install micromamba, which fetches ${*:2}"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# A Python environment with what these files of requirements name.
provide_venv() {
  local requirements
  mapfile -t requirements < <(grep -hv '^#\|^$' "${@:2}")
  provide "$1" from_pip "${requirements[@]}"
}

provide_node_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json" && return
  step npm --prefix "$1" ci --no-audit --no-fund
  cp "$1/package-lock.json" "$1/node_modules/.installed-lock.json"
}

# What building and running need.
set_up() {
  require_rust
  require_packages build-essential postgresql redis-server
  require_node
}

target_dir() {
  (cd "$root" && cargo metadata --no-deps --format-version 1) | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'
}

# Always the whole workspace: one package alone would resolve other features, and rebuild its dependencies.
build_release() {
  (cd "$root" && cargo build --release --locked --workspace)
}
