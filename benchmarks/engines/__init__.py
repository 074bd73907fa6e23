"""Wakelamp and the engines that it is compared with, behind one interface."""
