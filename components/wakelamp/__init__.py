"""Voice commands for ESPHome, typed in the YAML: see docs/product.md."""

import logging
from pathlib import Path
from typing import Any

import esphome.codegen as cg
import esphome.config_validation as cv
from esphome import automation
from esphome.components import microphone
from esphome.const import CONF_ID, CONF_MICROPHONE, CONF_TRIGGER_ID
from esphome.core import CORE

from .exporting import ACTIONS, ExportError, export_library

DEPENDENCIES = ["microphone"]
SAMPLE_RATE_HZ = 16000

Config = dict[str, Any]

_namespace = cg.esphome_ns.namespace("wakelamp")
VoiceCommands = _namespace.class_("VoiceCommands", cg.Component)
CommandTrigger = _namespace.class_("CommandTrigger", automation.Trigger.template(cg.std_string))

_TEXTS = cv.All(cv.ensure_list(cv.string), cv.Length(min=1))
_COMMAND = {
    cv.GenerateID(CONF_TRIGGER_ID): cv.declare_id(CommandTrigger),
    cv.Required("wordings"): _TEXTS,
}
CONFIG_SCHEMA = cv.Schema(
    {
        cv.GenerateID(): cv.declare_id(VoiceCommands),
        cv.Optional(CONF_MICROPHONE, default={}): microphone.microphone_source_schema(),
        cv.Required("names"): _TEXTS,
        cv.Required("commands"): cv.All(
            cv.ensure_list(automation.validate_automation(_COMMAND, single=True)), cv.Length(min=1)
        ),
        cv.Optional("sensitivity"): cv.percentage,
        cv.Optional("pronunciations", default={}): cv.Schema({cv.string: _TEXTS}),
        cv.Optional("model"): cv.directory,
    }
).extend(cv.COMPONENT_SCHEMA)

_log = logging.getLogger(__name__)


def _library() -> Path:
    return Path(CORE.relative_internal_path("wakelamp", CORE.name)).resolve()


def _final_validate(config: Config) -> Config:
    """Exporting here lets `esphome config` refuse a name, and warn of a guessed one."""
    check = microphone.final_validate_microphone_source_schema("wakelamp", SAMPLE_RATE_HZ)
    cv.Schema({cv.Required(CONF_MICROPHONE): check}, extra=cv.ALLOW_EXTRA)(config)
    settings: Config = {key: config[key] for key in ("names", "sensitivity") if key in config}
    if "model" in config:
        settings["model"] = str(Path(CORE.relative_config_path(config["model"])).resolve())
    wordings = [command["wordings"] for command in config["commands"]]
    try:
        warnings = export_library(settings, wordings, config["pronunciations"], _library())
    except ExportError as error:
        raise cv.Invalid(str(error)) from error
    for warning in warnings:
        _log.warning("wakelamp: %s", warning)
    return config


FINAL_VALIDATE_SCHEMA = _final_validate


async def to_code(config: Config) -> None:
    cg.add_library("Wakelamp", None, _library().as_uri())
    source = await microphone.microphone_source_to_code(config[CONF_MICROPHONE])
    component = cg.new_Pvariable(config[CONF_ID], source)
    await cg.register_component(component, config)
    for action, command in zip(ACTIONS, config["commands"], strict=False):
        trigger = cg.new_Pvariable(command[CONF_TRIGGER_ID], action)
        cg.add(component.add_command(trigger))
        await automation.build_automation(trigger, [(cg.std_string, "phrase")], command)
