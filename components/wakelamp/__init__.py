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
from .exporting import ACTIONS, ExportError, check_library, export_library

DEPENDENCIES = ["microphone"]
SAMPLE_RATE_HZ = 16000

Config = dict[str, Any]

_namespace = cg.esphome_ns.namespace("wakelamp")
Listener = _namespace.class_("Listener", cg.Component)
CommandTrigger = _namespace.class_("CommandTrigger", automation.Trigger.template(cg.std_string))

# Each of these keys chooses a way to use the component, and allows these others.
_TUNING = "sensitivity", "pronunciations", "model"
_MODES = {
    "wake_words": ("on_wake_word_detected", *_TUNING),
    "library": ("on_wake_word_detected",),
    "names": ("commands", *_TUNING),
}

_log = logging.getLogger(__name__)


def _check_mode(config: Config) -> Config:
    [mode] = _MODES.keys() & config.keys()
    for key in config:
        if key not in _MODES[mode] and any(key in keys for keys in _MODES.values()):
            raise cv.Invalid(f"`{key}` cannot be used with `{mode}`. Remove one.", [key])
    if mode == "names" and "commands" not in config:
        raise cv.Invalid("`names` needs `commands`. For a name alone, use `wake_words`.")
    config.setdefault("stop_after_detection", "commands" not in config)
    return config


_TEXTS = cv.All(cv.ensure_list(cv.string), cv.Length(min=1))
_COMMAND = {
    cv.GenerateID(CONF_TRIGGER_ID): cv.declare_id(CommandTrigger),
    cv.Required("wordings"): _TEXTS,
}
CONFIG_SCHEMA = cv.All(
    cv.Schema(
        {
            cv.GenerateID(): cv.declare_id(Listener),
            cv.Optional(CONF_MICROPHONE, default={}): microphone.microphone_source_schema(),
            cv.Optional("wake_words"): _TEXTS,
            cv.Optional("library"): cv.directory,
            cv.Optional("on_wake_word_detected"): automation.validate_automation(single=True),
            cv.Optional("stop_after_detection"): cv.boolean,
            cv.Optional("names"): _TEXTS,
            cv.Optional("commands"): cv.All(
                cv.ensure_list(automation.validate_automation(_COMMAND, single=True)),
                cv.Length(min=1),
            ),
            cv.Optional("sensitivity"): cv.percentage,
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
automation.register_apply_condition("wakelamp.is_running", _ACTION_SCHEMA, "is_running()")


def _beside_yaml(path: Path) -> Path:
    return Path(CORE.relative_config_path(path)).resolve()


def _library(config: Config) -> Path:
    if "library" in config:
        return _beside_yaml(config["library"])
    return Path(CORE.relative_internal_path("wakelamp", CORE.name)).resolve()


def _export(config: Config) -> list[str]:
    settings: Config = {key: config[key] for key in ("names", "sensitivity") if key in config}
    if "model" in config:
        settings["model"] = str(_beside_yaml(config["model"]))
    wordings = [command["wordings"] for command in config.get("commands", ())]
    own, wake_words = config.get("pronunciations", {}), config.get("wake_words", ())
    return export_library(settings, wordings, own, _library(config), wake_words)


def _final_validate(config: Config) -> Config:
    """Exporting here lets `esphome config` refuse a name, and warn of a guessed one."""
    check_chip(fv.full_config.get())
    check = microphone.final_validate_microphone_source_schema("wakelamp", SAMPLE_RATE_HZ)
    cv.Schema({cv.Required(CONF_MICROPHONE): check}, extra=cv.ALLOW_EXTRA)(config)
    try:
        for warning in [] if "library" in config else _export(config):
            _log.warning("wakelamp: %s", warning)
        check_library(_library(config))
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
    if "commands" in config:  # wake words wait for `wakelamp.start`, as micro_wake_word's do
        cg.add(component.start())
    if detected := config.get("on_wake_word_detected"):
        trigger = component.get_wake_word_detected_trigger()
        await automation.build_automation(trigger, [(cg.std_string, "wake_word")], detected)
    for action, command in zip(ACTIONS, config.get("commands", ()), strict=False):
        trigger = cg.new_Pvariable(command[CONF_TRIGGER_ID], action)
        cg.add(component.add_command(trigger))
        await automation.build_automation(trigger, [(cg.std_string, "phrase")], command)
