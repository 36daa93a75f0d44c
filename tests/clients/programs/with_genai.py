"""Prints as JSON what one of GenAI's pipelines gives: with_genai.py PIPELINE MODEL DEVICE PROPERTIES."""

import json
import sys

import numpy as np
import openvino_genai as genai


def chat(model, device, properties):
    pipeline, history, turns = genai.LLMPipeline(model, device, **properties), genai.ChatHistory(), []
    for question in ["What is the capital of France?", "And of Italy?"]:
        history.append({"role": "user", "content": question})
        turns.append(pipeline.generate(history, max_new_tokens=10, do_sample=False).texts[0])
        history.append({"role": "assistant", "content": turns[-1]})
    return turns


def transcribe(model, device, properties):
    speech = np.load(properties.pop("speech"))
    return genai.WhisperPipeline(model, device, **properties).generate(speech.tolist(), max_new_tokens=20).texts


def embed(model, device, properties):
    pooling = genai.TextEmbeddingPipeline.PoolingType.MEAN
    pipeline = genai.TextEmbeddingPipeline(model, device, pooling_type=pooling, **properties)
    return pipeline.embed_query("A laptop runs the model.")


pipeline, model, device, properties = sys.argv[1:]
print(
    json.dumps(
        {"chat": chat, "transcribe": transcribe, "embed": embed}[pipeline](model, device, json.loads(properties))
    )
)
