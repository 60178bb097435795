"""What would it take? The smallest changes that make an action legal, an attack better, or a condition true.

`tracing` and `obstacles` follow the rules down to the facts that decide the matter, and give each as a lead. `changes`
turns a lead into edits or actions, and `search` supposes those, alone and in small sets, until the goal is met. So a
lead is only a guess, and every way that is reported has been tried. `answers.how` is the way in.
"""
