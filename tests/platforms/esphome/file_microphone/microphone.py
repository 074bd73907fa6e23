import esphome.codegen as cg
import esphome.config_validation as cv
from esphome.components import audio, microphone

FileMicrophone = cg.esphome_ns.class_("FileMicrophone", microphone.Microphone, cg.Component)


def with_limits(config):
    rate = config.get("sample_rate", 16000)
    audio.set_stream_limits(16, 16, 1, 1, rate, rate)(config)
    return config


CONFIG_SCHEMA = cv.All(
    microphone.MICROPHONE_SCHEMA.extend({cv.GenerateID(): cv.declare_id(FileMicrophone)}),
    with_limits,
)


async def to_code(config):
    device = cg.new_Pvariable(config["id"])
    await cg.register_component(device, config)
    await microphone.register_microphone(device, config)
