version: 1
profiles:
  - {model: m, gpu: H100 NVL, gpus: 2, params_b: 8, max_batch: 64, prompt_tokens: 200, output_tokens: 500,
     prompt_tokens_per_s: 20000, gpu_limit_w: 400, step_s: [0.01, 0.001, 0.0001], step_j: [4, 0.5, 0.1]}
