# shellcheck shell=bash
# Sourced by the other scripts. Installs what they need, once, under the user's cache.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/devicegate

# from_conda NAME PACKAGE...: prints the folder that holds the packages' programs.
from_conda() {
  local prefix=$cache/$1
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is needed to install $* from conda-forge" >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix/bin"
}

# from_debian PROGRAM PACKAGE: installs the package unless the program is there.
from_debian() {
  type -P "$1" >/dev/null && return
  if [ "$(id -u)" != 0 ]; then
    echo "$1 is needed; on Debian it is in the package $2" >&2
    return 1
  fi
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2" >/dev/null
}

# Exports KUBE_BIN, unless it names a folder with etcd, kubectl, helm and the control plane already.
need_kubernetes() {
  KUBE_BIN=${KUBE_BIN:-$(from_conda kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd 'kubernetes-helm>=4')}
  export KUBE_BIN
}

# Exports HELM3, unless it names the program of Helm 3 already. Helm 4 applies manifests in another way.
need_helm_3() {
  HELM3=${HELM3:-$(from_conda helm-3 kubernetes-helm=3.19.0)/helm}
  export HELM3
}

# Exports RELEASE_0_1_0, a folder with the source of that release and its program `devicegate`. Both are made
# from this repository's history.
need_release_0_1_0() {
  local commit=0c615c2
  export RELEASE_0_1_0=$cache/release-0.1.0
  [ -x "$RELEASE_0_1_0/devicegate" ] && return
  if ! git cat-file -e "$commit" 2>/dev/null; then
    echo "the upgrade tests need commit $commit; in a shallow clone, run git fetch --unshallow" >&2
    return 1
  fi
  rm -rf "$RELEASE_0_1_0"
  mkdir -p "$RELEASE_0_1_0"
  git archive "$commit" | tar -x -C "$RELEASE_0_1_0"
  (cd "$RELEASE_0_1_0" && cargo build --locked --quiet --target-dir target) || return
  mv "$RELEASE_0_1_0/target/debug/devicegate" "$RELEASE_0_1_0/"
  rm -rf "$RELEASE_0_1_0/target"
}
