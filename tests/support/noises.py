"""Training's synthetic noise, which takes seconds to make and is never changed."""

from functools import cache

from wakelamp_training.augment.noise import Noise

synthetic_noise = cache(Noise)
