"""A package index in a local directory, so that installation is tested without a network."""

import zipfile


def create_package_index(directory, package, versions):
    """Write a wheel of each version. Return the variables that select this index and an empty cache."""
    for version in versions:
        metadata = f"{package}-{version}.dist-info"
        with zipfile.ZipFile(directory / f"{package}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{package}.py", f"version = {version!r}")
            wheel.writestr(
                f"{metadata}/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
            )
            wheel.writestr(f"{metadata}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{metadata}/RECORD", "")
    (directory / "uv.toml").write_text(f'no-index = true\nfind-links = ["{directory}"]\n')
    return {
        "UV_CONFIG_FILE": str(directory / "uv.toml"),
        "XDG_CACHE_HOME": str(directory / "cache directory"),
    }
