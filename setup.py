"""Add the patched AllenNLP to the packages that we ship. All else is in setup.cfg."""

from runpy import run_path

from setuptools import find_namespace_packages, find_packages, setup

carry = run_path("upstream/carry.py")
tree = carry["unpack"]()

ours = find_namespace_packages(include=["pico_allen", "pico_allen.*"], exclude=["*.__pycache__"])
# The configs stay at the top of the repository, and are installed inside the package.
configs = [
    "training_configs",
    *(f"training_configs.{n}" for n in find_namespace_packages("training_configs")),
]
setup(
    packages=ours + [f"pico_allen.{name}" for name in configs] + find_packages(str(tree)),
    package_dir={name: f"upstream/{tree.name}/{name}" for name in carry["PACKAGES"]}
    | {"pico_allen.training_configs": "training_configs"},
)
