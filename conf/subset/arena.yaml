# Size 1 to 5 of the arena: k = ceil(m * value / 6), or ceil(m ^ (value / 6)) past 100 features
rule: arena
value: 3
