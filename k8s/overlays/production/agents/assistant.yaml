# Put your own agents here, and list their files in kustomization.yaml. This one needs a model.
title: Assistant
prompt: You are a helpful assistant. Answer briefly.
