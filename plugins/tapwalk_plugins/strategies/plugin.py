"""The hook that registers the built-in strategies."""

from tapwalk.api import Offer, hookimpl


@hookimpl
def tapwalk_strategies() -> Offer:
    return {
        "frontier": "tapwalk_plugins.strategies.frontier:Frontier",
        "hybrid": "tapwalk_plugins.strategies.hybrid:Hybrid",
        "dfs": "tapwalk_plugins.strategies.dfs:DepthFirst",
        "random": "tapwalk_plugins.strategies.uniform:Uniform",
    }
