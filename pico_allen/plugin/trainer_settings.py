"""Check the settings that AllenNLP uses unchecked, before any data is read or worker started."""

from collections.abc import Callable
from typing import Any

from allennlp.common.checks import ConfigurationError, check_for_gpu

from pico_allen.plugin.config_errors import unknown_key_error

_DISTRIBUTED_KEYS = {
    "cuda_devices",
    "ddp_accelerator",
    "num_nodes",
    "primary_address",
    "primary_port",
}

Rule = tuple[Callable[[Any], bool], str]


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 1


def _is_devices(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(each) is int for each in value)


def _is_groups(value: Any) -> bool:
    def is_group(group: Any) -> bool:
        return isinstance(group, list) and list(map(type, group)) == [list, dict]

    return not value or (isinstance(value, list) and all(map(is_group, value)))


_NOT_NULL: Rule = (lambda value: value is not None, "set, or left out")
_COUNT: Rule = (_is_count, "a whole number of at least 1")
_LIMIT: Rule = (lambda value: type(value) not in (int, float) or value >= 0, "at least 0")
_RULES: dict[str, Rule] = {
    "trainer": (lambda value: isinstance(value, dict | str), "an object"),
    "trainer.num_epochs": _NOT_NULL,
    "trainer.num_gradient_accumulation_steps": _NOT_NULL,
    "trainer.validation_metric": (bool, 'a metric such as "+sentence_f1", or a list of them'),
    "trainer.optimizer": _NOT_NULL,
    "trainer.optimizer.parameter_groups": (_is_groups, "a list of [[patterns], {settings}]"),
    "trainer.learning_rate_scheduler.step_size": _COUNT,
    "trainer.grad_norm": _LIMIT,
    "trainer.grad_clipping": _LIMIT,
    "trainer.cuda_device": (
        lambda value: not isinstance(value, list),
        'one device; several go in "distributed.cuda_devices"',
    ),
    "trainer.distributed": (lambda value: not value, 'left out; "distributed" is a top-level key'),
    "distributed": (lambda value: isinstance(value, dict | None), 'an object with "cuda_devices"'),
    "distributed.cuda_devices": (_is_devices, "a list of device numbers"),
    "distributed.num_nodes": _COUNT,
    "distributed.primary_address": (lambda value: isinstance(value, str), "a host's name"),
    "distributed.primary_port": (
        lambda value: value is None or (str(value).isdecimal() and int(value) < 65536),
        "a port number",
    ),
}


def check_trainer_settings(config: dict[str, Any]) -> None:
    """Raise `ConfigurationError` for the first setting that cannot work."""
    for key, (is_right, wanted) in _RULES.items():
        *parents, name = key.split(".")
        owner: Any = config
        for parent in parents:
            owner = owner.get(parent) if isinstance(owner, dict) else None
        if isinstance(owner, dict) and name in owner and not is_right(owner[name]):
            raise ConfigurationError(f'"{key}" is {owner[name]!r:.60}, and must be {wanted}')
    trainer, distributed = config.get("trainer"), config.get("distributed")
    if distributed is not None:
        for key in distributed.keys() - _DISTRIBUTED_KEYS:
            raise unknown_key_error(key, _DISTRIBUTED_KEYS, "distributed.", "distributed training")
        if "cuda_devices" not in distributed or not isinstance(trainer, dict):
            raise ConfigurationError('"distributed" needs "cuda_devices", and a "trainer" object')
    elif isinstance(trainer, dict) and type(trainer.get("cuda_device")) is int:
        check_for_gpu(trainer["cuda_device"])
