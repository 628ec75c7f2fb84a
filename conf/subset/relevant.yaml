# k = value * the number of relevant features; needs ground truth
rule: relevant
value: 1
