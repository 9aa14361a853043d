"""What pico_allen puts in place of AllenNLP's hooks. Importing this module imports none of it."""

#: Read by `allennlp.hooks`. Each function takes the arguments of the one that it replaces.
REPLACEMENTS = {
    # Archives
    "archive_model": "pico_allen.archives.saving:archive_model",
    "verify_include_in_archive": "pico_allen.archives.saving:verify_include_in_archive",
    "load_archive": "pico_allen.archives.loading:load_archive",
    "extracted_archive": "pico_allen.archives.loading:extracted_archive",
    "checkpoint_path": "pico_allen.archives.loading:checkpoint_path",
    "load_weights": "pico_allen.archives.loading:load_weights",
    "resolve_archive": "pico_allen.pretrained:resolve",
    # Hugging Face models
    "from_pretrained": "pico_allen.plugin.hub_models:from_pretrained",
    "lacks_weights": "pico_allen.hub_files:lacks_weights",
    # Configs
    "resolve_config": "pico_allen.shipped_configs:resolve",
    "evaluate_file": "pico_allen.plugin.config_files:evaluate_file",
    "evaluate_snippet": "pico_allen.plugin.config_files:evaluate_snippet",
    "with_overrides": "pico_allen.plugin.config_files:with_overrides",
    "create_kwargs": "pico_allen.plugin.config_errors:create_kwargs",
    "call_constructor": "pico_allen.plugin.config_errors:call_constructor",
    "unknown_type_error": "pico_allen.plugin.config_errors:unknown_type_error",
    "import_components": "pico_allen.plugin:import_components",
    # Commands
    "run": "pico_allen.commands.main:run",
    "train_model_from_args": "pico_allen.plugin.train:train_model_from_args",
    "prepare_training": "pico_allen.plugin.train:prepare_training",
    "prepare_global_logging": "pico_allen.plugin.train:prepare_global_logging",
    "spawn": "pico_allen.plugin.spawning:spawn",
    "input_error": "pico_allen.errors:InputError",
    "whole_file": "pico_allen.files:whole_file",
}


def import_components() -> None:
    """Register pico_allen's models, readers and other components."""
    import pico_allen.components  # noqa: F401
