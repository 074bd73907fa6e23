"""Wake words and voice commands for ESPHome, typed in the YAML: see docs/product.md."""

import logging
from pathlib import Path
from typing import Any

import esphome.codegen as cg
import esphome.config_validation as cv
import esphome.final_validate as fv
from esphome import automation
from esphome.components import microphone
from esphome.const import CONF_ID, CONF_MICROPHONE, CONF_TRIGGER_ID
from esphome.core import CORE

from .chip import check_chip
from .exporting import ExportError, check_library, export_library, intent_key

DEPENDENCIES = ["microphone"]
SAMPLE_RATE_HZ = 16000

Config = dict[str, Any]

_namespace = cg.esphome_ns.namespace("wakelamp")
Listener = _namespace.class_("Listener", cg.Component)
Slots = _namespace.class_("Slots")
CommandTrigger = _namespace.class_(
    "CommandTrigger", automation.Trigger.template(cg.std_string, Slots, cg.bool_)
)

# The triggers, and the variables that each gives to a lambda.
_COMMAND_VARIABLES = [(cg.std_string, "phrase"), (Slots, "slots"), (cg.bool_, "is_correction")]
_TRIGGERS = {
    "on_wake_word_detected": [(cg.std_string, "wake_word")],
    "on_name_heard": [],
    "on_not_understood": [],
}

# These go into lamp.toml under the same names.
_TUNING = "sensitivity", "language", "pronunciations", "model"
_GRAMMAR = "names", "group", "lists"

# Each of these keys chooses a way to use the component, and allows these others.
_FOR_COMMANDS = "commands", "on_name_heard", "on_not_understood"
_MODES = {
    "wake_words": ("on_wake_word_detected", *_TUNING),
    "library": ("on_wake_word_detected", *_FOR_COMMANDS),
    "names": (*_FOR_COMMANDS, *_GRAMMAR, *_TUNING),
}

_log = logging.getLogger(__name__)


def _check_mode(config: Config) -> Config:
    [mode] = _MODES.keys() & config.keys()
    for key in config:
        if key not in _MODES[mode] and any(key in keys for keys in _MODES.values()):
            raise cv.Invalid(f"`{key}` cannot be used with `{mode}`. Remove one.", [key])
    if mode == "names" and "commands" not in config:
        raise cv.Invalid("`names` needs `commands`. For a name alone, use `wake_words`.")
    needed = "intent" if mode == "library" else "wordings"
    for index, command in enumerate(config.get("commands", ())):
        if needed not in command:
            raise cv.Invalid(f"With `{mode}`, a command needs `{needed}`.", ["commands", index])
    config.setdefault("stop_after_detection", "commands" not in config)
    return config


def _value(value: object) -> object:
    """A slot's value is a whole number, or else text."""
    return value if isinstance(value, int) and not isinstance(value, bool) else cv.string(value)


def _list(value: object) -> object:
    """A list's entries are their own values. A mapping gives each wording one."""
    schema = cv.Schema({cv.string: _value}) if isinstance(value, dict) else cv.ensure_list(_value)
    return schema(value)


_TEXTS = cv.All(cv.ensure_list(cv.string), cv.Length(min=1))
_COMMAND = automation.validate_automation(
    {
        cv.GenerateID(CONF_TRIGGER_ID): cv.declare_id(CommandTrigger),
        cv.Optional("wordings"): _TEXTS,
        cv.Optional("intent"): cv.string,
    },
    cv.has_exactly_one_key("wordings", "intent"),
    single=True,
)
CONFIG_SCHEMA = cv.All(
    cv.Schema(
        {
            cv.GenerateID(): cv.declare_id(Listener),
            cv.Optional(CONF_MICROPHONE, default={}): microphone.microphone_source_schema(),
            cv.Optional("wake_words"): _TEXTS,
            cv.Optional("library"): cv.directory,
            **{cv.Optional(key): automation.validate_automation(single=True) for key in _TRIGGERS},
            cv.Optional("stop_after_detection"): cv.boolean,
            cv.Optional("learn", default=False): cv.boolean,
            cv.Optional("names"): cv.ensure_list(cv.string),
            cv.Optional("group"): cv.string,
            cv.Optional("commands"): cv.All(cv.ensure_list(_COMMAND), cv.Length(min=1)),
            cv.Optional("lists"): cv.Schema({cv.string: _list}),
            cv.Optional("sensitivity"): cv.percentage,
            cv.Optional("language"): cv.string,
            cv.Optional("pronunciations"): cv.Schema({cv.string: _TEXTS}),
            cv.Optional("model"): cv.directory,
        }
    ).extend(cv.COMPONENT_SCHEMA),
    cv.has_exactly_one_key(*_MODES),
    _check_mode,
)

_ACTION_SCHEMA = automation.maybe_simple_id({cv.GenerateID(): cv.use_id(Listener)})
automation.register_apply_action("wakelamp.start", _ACTION_SCHEMA, automation.ApplyCall("start()"))
automation.register_apply_action("wakelamp.stop", _ACTION_SCHEMA, automation.ApplyCall("stop()"))
automation.register_apply_action(
    "wakelamp.forget", _ACTION_SCHEMA, automation.ApplyCall("forget()")
)
automation.register_apply_condition("wakelamp.is_running", _ACTION_SCHEMA, "is_running()")


def _beside_yaml(path: Path) -> Path:
    return Path(CORE.relative_config_path(path)).resolve()


def _library(config: Config) -> Path:
    if "library" in config:
        return _beside_yaml(config["library"])
    return Path(CORE.relative_internal_path("wakelamp", CORE.name)).resolve()


def _actions(config: Config) -> list[str]:
    commands = enumerate(config.get("commands", ()))
    return [command.get("intent", intent_key(index)) for index, command in commands]


def _export(config: Config) -> list[str]:
    settings: Config = {key: config[key] for key in (*_GRAMMAR, *_TUNING) if key in config}
    if "model" in config:
        settings["model"] = str(_beside_yaml(config["model"]))
    wordings = [command["wordings"] for command in config.get("commands", ())]
    return export_library(settings, wordings, config.get("wake_words", ()), _library(config))


def _final_validate(config: Config) -> Config:
    """Exporting here lets `esphome config` refuse a name, and warn of a guessed one."""
    check_chip(fv.full_config.get())
    check = microphone.final_validate_microphone_source_schema("wakelamp", SAMPLE_RATE_HZ)
    cv.Schema({cv.Required(CONF_MICROPHONE): check}, extra=cv.ALLOW_EXTRA)(config)
    try:
        for warning in [] if "library" in config else _export(config):
            _log.warning("wakelamp: %s", warning)
        check_library(_library(config), _actions(config))
    except ExportError as error:
        raise cv.Invalid(str(error)) from error
    return config


FINAL_VALIDATE_SCHEMA = _final_validate


async def to_code(config: Config) -> None:
    cg.add_library("Wakelamp", None, _library(config).as_uri())
    source = await microphone.microphone_source_to_code(config[CONF_MICROPHONE])
    component = cg.new_Pvariable(config[CONF_ID], source)
    await cg.register_component(component, config)
    cg.add(component.set_stop_after_detection(config["stop_after_detection"]))
    cg.add(component.set_learn(config["learn"]))
    if "commands" in config:  # wake words wait for `wakelamp.start`, as micro_wake_word's do
        cg.add(component.start())
    for key, variables in _TRIGGERS.items():
        if key in config:
            trigger = getattr(component, f"get_{key.removeprefix('on_')}_trigger")()
            await automation.build_automation(trigger, variables, config[key])
    for action, command in zip(_actions(config), config.get("commands", ()), strict=True):
        trigger = cg.new_Pvariable(command[CONF_TRIGGER_ID], action)
        cg.add(component.add_command(trigger))
        await automation.build_automation(trigger, _COMMAND_VARIABLES, command)
