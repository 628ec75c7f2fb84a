_target_: fsbench.selectors.Genetic
robust: true
population_size: 50
n_generations: 40
mutation_rate: 0.5
estimator: null
cv: 5
scoring: auto
