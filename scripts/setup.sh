#!/usr/bin/env bash
# Installs what is missing: system packages, and Python ones in .venv. A group, such as "test", adds its tools.
set -euo pipefail
cd "$(dirname "$0")/.."
group=${1:-build}

packages=(g++ cmake ninja-build ccache git python3 python3-venv
          libcli11-dev libfmt-dev libminizip-dev libprotozero-dev libpugixml-dev libstb-dev libtomlplusplus-dev
          libutfcpp-dev libxxhash-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev libgtest-dev libgmock-dev)
[ "$group" = lint ] && packages+=(clang clang-format libclang-rt-dev)
[[ "$group" =~ compiler|wheel|lint|windows|wine ]] && packages+=(g++-mingw-w64-x86-64-posix)
[[ "$group" =~ compiler|wine ]] && packages+=(wine wine64)
[ "$group" = browser ] && packages+=(chromium)
[[ "$group" =~ clients|models ]] && packages+=(espeak-ng)

if command -v dpkg-query >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    if [ ${#missing[@]} -gt 0 ]; then
        echo "Installing ${missing[*]}"
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
else
    echo "This is not Debian or Ubuntu. Install the equivalents of: ${packages[*]}"
fi

[ -x .venv/bin/pip ] || python3 -m venv .venv
for name in build "$group"; do
    [ -e "scripts/requirements-$name.txt" ] || continue
    wanted=$(cat "scripts/requirements-$name.txt" pyproject.toml | cksum)
    if [ "$(cat ".venv/$name.installed" 2>/dev/null)" != "$wanted" ]; then
        .venv/bin/pip install --quiet --upgrade --disable-pip-version-check -r "scripts/requirements-$name.txt" \
            "$(grep -o -m1 'openvino>=[0-9.,<]*' pyproject.toml)"
        echo "$wanted" >".venv/$name.installed"
    fi
done

# The real Level Zero loader, for the tests that run under it. Debian 12's is too old.
if [ "$group" = test ] && [ ! -e build/level-zero/lib/libze_loader.so.1 ]; then
    micromamba create --yes --quiet --prefix "$PWD/build/level-zero" --override-channels --channel conda-forge \
        level-zero=1.33.1 >/dev/null || echo "micromamba could not fetch the Level Zero loader, so its tests will skip."
fi

# The system has pugixml only as a library for Linux, so Windows' is built from the source of that package.
if [ "$group" = windows ] && [ ! -e build/windows/pugixml ] && command -v apt-get >/dev/null; then
    (
        mkdir -p build/windows/apt/lists/partial build/windows/apt/pugixml && cd build/windows/apt
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
            "Origin: $(. /etc/os-release && echo "${NAME%% *}")" | sort -u >sources.list
        own=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
             -o "Dir::Cache=$PWD" -o APT::Sandbox::User="$(id -un)")
        apt-get "${own[@]}" update && apt-get "${own[@]}" source --download-only pugixml >/dev/null
        tar -xf pugixml_*.orig.tar.* -C pugixml --strip-components=1 && mv pugixml ..
    )
    rm -rf build/windows/apt
fi

# Python for Windows, to run under Wine. From 3.12 on it calls functions that Wine 8 lacks.
if [ "$group" = wine ] && [ ! -e build/windows/python/python.exe ]; then
    micromamba create --yes --quiet --platform win-64 --prefix "$PWD/build/windows/python" --override-channels \
        --channel conda-forge python=3.11 pip >/dev/null
fi

# Debian's clang-tidy walks through every system header, and so takes three times as long as this one.
if [ "$group" = lint ] && [ ! -d build/clang-tools/lib/clang ]; then
    micromamba create --yes --quiet --prefix "$PWD/build/clang-tools" --override-channels --channel conda-forge \
        clang-tools=22.1.0 clang-22=22.1.0 >/dev/null
fi
