"""The designed weights of Jiu's evaluator, in hundredths of a stone."""

from jiumoku.agents.jiu.knowledge.stages import *
from jiumoku.agents.jiu.knowledge.tables import *


def _named(prefix: str, **weights: int) -> dict[str, int]:
    return {f"{prefix}_{name}": weight for name, weight in weights.items()}


DESIGNED = {s + n: 0 for s in BATTLE_SITUATIONS for n in BattleShapes._fields} | {s + n: 0 for s in layout_situations("neutral") for n in LayoutShapes._fields} | {
    "stones": 100,
    **_named("layout", triangles=50, squares=250, mountains=10, singles=3, pairs=15, half_pairs=10, plugs=30, fed_plugs=10, plugged_dalian=150, links=8, second_gate=100, inner_plugs=15, inner_squares=80, inner_triangles=20, inner_pairs=6, inner_half_pairs=5, inner_stones=5, centre_pairs=40, centre_singles=10, centre_gates=100, centre_ready_gate=80, centre_jumps=40, centre_neighbours=10),
    **_named("placer", triangle=150),
    **_named("attack", crosses=60, rings=60),
    **_named("defence", mountains=30, squares=60),
    **_named("neutral", triangles=10),
    "opening_line": 20,
    **_named("battle", links=6, pairs=6, half_pairs=4, square=60, squares=60, loose_square=40, safe_square=40, gates=35, ready_gate=70, second_ready_gate=50, ready_gates=20, plugs=15, fed_plugs=10, dalian=350, second_dalian=300, safe_dalian=50, plugged_dalian=60, half_dalian=20, victims=10, second_jump=20, third_jump=20, fourth_jump=20),
    **_named("mover", ready_gate=100, dalian=300, jump=40, second_jump=60, third_jump=70, fourth_jump=100, jump_gate=100, double_gate=100),
    **_named("closer", plugged_dalian=200, fed_plugs=10),
    **_named("exposed", dalian=-250, ready_gate=-50, second_dalian=-100),
    **_named("battle", third_dalian=100, backed_squares=20, backed_triangles=30, backed_plugs=10, backed_pairs=15),
    **_named("flying", stones_short=-60, links=15, pairs=20, square=150, squares=60, gate=120, gates=80, flying_cross=80, flying_nine=200),
    **_named("flying_mover", gate=250),
    **_named("hunting", second_ready_gate=30, second_dalian=100),
    **_named("hunting_mover", jump=-40, second_jump=40),
    **_named("victory", dalian=100, second_dalian=600),
    **_named("formation", closeness=8, approach=6),
    "order_capture": 150,
    **_named("order_place", square=600, triangle=100, fork=200, pair=20, two_pairs=30, plugged=70, two_plugged=60, link=30, line=10, their_square=500, their_triangle=80, their_fork=200, their_pair=15, their_two_pairs=20, their_plugged=60, their_two_plugged=50, their_link=20, their_line=10, edge=-50, inner=60, centre=100, centre_line=30),
    **_named("order_step", jump=80, jump_their_gate=120, jump_their_jumper=50, jump_plug=50, close=150, run_dalian=150, make_gate=120, make_plugged=50, make_pair=20, feed_gate=100, feed_plug=20, open_square=80, open_safely=120, break_gate=-100, break_plugged=-40, break_pair=-20, unplug=-150, block_gate=60, block_ready_gate=200, block_jump=80, escape=70, into_danger=-90, open_their_jump=-70, open_jump=30, threaten_jump=40, into_plan=250, out_of_plan=-200),
    **_named("order_remove", their_gate=100, their_two_gates=60, their_ready_gate=200, their_feeder=180, their_dalian=200, their_shuttle=200, their_square=120, their_two_squares=80, their_loose_square=50, their_refill=-100, their_plugged=40, their_fed_plugged=30, their_pair=20, their_jumper=80, their_chain=100, their_landing=-70, plug=90, double_plug=60, fed_plug=140, dalian_plug=300, half_pair=20, gate_guard=60, square_guard=30, landing=50, chain_landing=60, chain_link=50, victim=-40, free=0, in_plan=200),
    **_named("order_leave", square=-120, gate=-150, pair=-40, link=-30, plug=-200, danger=50, plan=-200),
    **_named("order_land", gate=400, triangle=180, fork=120, plugged=40, pair=50, link=40, their_ready_gate=250, their_dalian=200, their_jump=20, threaten_jump=20, next_to_enemy=-20, plan=250),
}
