# shellcheck shell=bash
# Sourced by the scripts that race Budwood against its peers, after packages.sh.

# Installs the peers, and builds those in Rust and C++ for the processor named, such as `native`.
# Needs `root` to be the project's folder.
require_peers() {
  local processor=$1
  export BUDWOOD_PEERS=$root/benches/target/peers
  require_vulkan g++ glslc libnanovdb-dev
  if [ ! -e "$BUDWOOD_PEERS/include/embree4" ] && command -v micromamba >/dev/null; then
    rm -rf "$BUDWOOD_PEERS"
    micromamba create --yes --quiet --prefix "$BUDWOOD_PEERS" --channel conda-forge \
      'openvdb>=13' 'embree>=4' 'mesa-lavapipe>=26' tbb-devel libboost-headers >&2
  fi
  if [ ! -e "$BUDWOOD_PEERS/include/embree4" ]; then
    echo "note: there is no micromamba, so the system's older OpenVDB, Embree and Mesa stand in" >&2
    require_packages libembree-dev libopenvdb-dev libtbb-dev libboost-dev libimath-dev
  fi

  export CXXFLAGS="-march=$processor"
  RUSTFLAGS="-C target-cpu=$processor" cargo build --manifest-path "$root/benches/Cargo.toml" \
    --release --package rust-peers --target-dir "$root/benches/target/rust-peers"
  mkdir -p "$BUDWOOD_PEERS/lib"
  cp "$root/benches/target/rust-peers/release/librust_peers.so" "$BUDWOOD_PEERS/lib"
}
