"""Routes over the board. Movement, retreats and supply lines are all shortest-path searches under a route's rules."""
