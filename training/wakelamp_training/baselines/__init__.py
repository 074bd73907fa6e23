"""Simpler models, and ours with an idea taken out, to measure what each idea is worth.

They run on the host only. `python -m benchmarks.baselines` compares them.
"""
