"""
Add what programs may rely on to a fixture. `test_released.py` holds later commits to it.

At each release: python tests/interface.py
"""

import argparse
import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path

from allennlp.common import Registrable

import pico_allen
import pico_allen.components
from pico_allen.commands.table import OURS, UPSTREAM
from pico_allen.server.app import make_app
from pico_allen.server.settings import Settings

DOCUMENTED = """
    load read InputError formats.read formats.expand formats.corpora.read_corpus
    formats.duplicates.DuplicateFinder formats.evidence.summarise formats.language.looks_english
    formats.writers.write formats.writers.check_output labelling.label_records labelling.Counts
    predictors.labeller.Labeller predictors.base.AbstractPredictor search.Index search.Hit
    search.QueryError text.abstract.Abstract server.app.make_app structure.chain.ChainDistribution
    dataset_readers.abstracts.AbstractReader modules.sentence_embedders.SentenceEmbedder
"""
RECORD = {
    "title": "Aspirin versus placebo in adults with migraine: a randomised trial",
    "abstract": "We randomised 40 adults with migraine to aspirin or placebo. Pain fell.",
}


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    if not isinstance(value, dict):
        return {path}
    return {path}.union(*(keys_of(each, f"{path}/{key}") for key, each in value.items()))


def arguments_of(name, thing):
    functions = {name: thing}
    if inspect.isclass(thing):
        ours = [each for each in thing.__mro__ if each.__module__.startswith("pico_allen")]
        members = [member for each in ours for member in vars(each) if member[0] != "_"]
        functions = {f"{name}.{key}": getattr(thing, key) for key in ("__init__", *members)}
    for key, function in functions.items():
        yield key
        if inspect.isfunction(function) or inspect.ismethod(function):
            yield from (f"{key}({each})" for each in inspect.signature(function).parameters)


def python_names():
    for name in DOCUMENTED.split():
        module, _, last = f"pico_allen.{name}".rpartition(".")
        yield from arguments_of(name, getattr(import_module(module), last))


def flags():
    yield from UPSTREAM
    for name in OURS:
        parser = argparse.ArgumentParser()
        import_module(f"pico_allen.commands.{name.replace('-', '_')}").add_arguments(parser)
        yield from (f"{name} {flag}" for flag in parser._option_string_actions)


def config_keys():
    for base, entries in list(Registrable._registry.items()):
        for name, (component, constructor) in list(entries.items()):
            if component.__module__.startswith("pico_allen"):
                yield f"{base.__name__} {name}"
                maker = getattr(component, constructor or "__init__")
                for key in inspect.signature(maker).parameters:
                    if key not in ("self", "args", "kwargs"):
                        yield f"{base.__name__} {name} {key}"


def routes(labeller):
    document = make_app(labeller, Settings()).openapi()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            yield f"{method} {path}"
            yield from (f"{method} {path} {each['name']}" for each in route.get("parameters", ()))
    for name, schema in document["components"]["schemas"].items():
        yield from (f"{name}.{key}" for key in schema.get("properties", ()))


def interface():
    labeller = import_module("pico_allen.predictors.labeller").Labeller()
    (record,) = import_module("pico_allen.labelling").label_records([RECORD], labeller)
    modules = pkgutil.walk_packages(pico_allen.__path__, "pico_allen.")
    found = {
        "modules": (each.name for each in modules),
        "python": python_names(),
        "flags": flags(),
        "config": config_keys(),
        "routes": routes(labeller),
        "keys": keys_of(record),
        "columns": import_module("pico_allen.formats.evidence").summarise(record),
    }
    return {kind: sorted(names) for kind, names in found.items()}


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "fixtures/released_interface.json"
    earlier = json.loads(path.read_text())
    both = {kind: sorted({*names, *earlier.get(kind, ())}) for kind, names in interface().items()}
    path.write_text(json.dumps(both, indent=0) + "\n")
