# All text here is model-written, and every answer and every label is scripted.
recipe: 1
agent: scripted
agents:
  scripted:
    type: relay
conditions:
- generic
- tuned_all
split:
  tuning_ratio: 0.7
optimizer:
  batch_size: 3
projects:
  demo:
    platform: gitlab
    repo: example/demo
    subject_repo: subject-repos/demo
  care:
    platform: imported
    subject_repo: subject-repos/care
    imported:
    - other__none
    judges:
    - name: rule
      method: rule
    - name: strict
      method: strict_rule
    - name: rubric
      method: rubric
    conditions:
    - context:
      - bm25_k2
      - code_k2_skeleton
      output: defects
  golden:
    platform: imported
    subject_repo: subject-repos/golden
    imported:
    - tool
  saved:
    platform: imported
    subject_repo: subject-repos/saved
    imported:
    - keen
    - shaky
    - shy
    judges:
    - name: lenient
      method: imported
    - name: strict
      method: imported
