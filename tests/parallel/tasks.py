"""Functions that other processes run. They are here so that those can import them."""

import os
import time

import numpy as np

import claret as cl
import claret.array as xp


def whereabouts():
    return os.getpid(), cl.devices().index(cl.device())


def apply(kernel, block):
    result = xp.empty_like(block)
    kernel.over(block.size)(result, block)
    return result


def apply_or_die(kernel, block, marker):
    """The first process to get a block that starts past 500 ends without warning."""
    if block.size and float(np.asarray(block)[0]) > 500:
        try:
            os.mkdir(marker)
        except FileExistsError:
            time.sleep(0.01)
        else:
            os._exit(9)
    return apply(kernel, block)


def build(program):
    program.build()
