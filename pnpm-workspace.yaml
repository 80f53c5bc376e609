packages:
  - packages/*
  - examples/postgres-adapter
linkWorkspacePackages: true
allowBuilds:
  node: true
  pnpm: true
  classic-level: false
  esbuild: false
