"""Gives ONNX Runtime a RoBERTa token classifier in the fused operators that its optimiser aims for, quantised to int8.

The graph is written out here because the optimiser does not recognise the attention that transformers 5 exports.
"""

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic


def fused_graph(model):
    nodes, weights, config = [], [], model.config

    def node(kind, *inputs, **attributes):
        names = []
        for given in inputs:
            if not isinstance(given, str):
                weights.append(numpy_helper.from_array(given.detach().contiguous().numpy(), f"weight{len(weights)}"))
                given = weights[-1].name
            names.append(given)
        domain = "com.microsoft" if kind in ("Attention", "BiasGelu", "SkipLayerNormalization") else ""
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], f"node{len(nodes)}", domain=domain, **attributes))
        return nodes[-1].output[0]

    def join(x, residual, part):
        product = node("MatMul", x, part.dense.weight.T)
        return node("SkipLayerNormalization", product, residual, part.LayerNorm.weight, part.LayerNorm.bias, part.dense.bias, epsilon=config.layer_norm_eps)

    start = model.base_model.embeddings
    places = start.position_embeddings.weight[config.pad_token_id + 1 :] + start.token_type_embeddings.weight[0]
    x = node("Add", node("Gather", start.word_embeddings.weight, "ids"), node("Gather", places, "places"))
    x = node("LayerNormalization", x, start.LayerNorm.weight, start.LayerNorm.bias, epsilon=config.layer_norm_eps)
    for layer in model.base_model.encoder.layer:
        parts, up = [getattr(layer.attention.self, name) for name in ("query", "key", "value")], layer.intermediate.dense
        attended = node("Attention", x, torch.cat([p.weight for p in parts]).T, torch.cat([p.bias for p in parts]), "lengths", num_heads=config.num_attention_heads)
        x = join(attended, x, layer.attention.output)
        x = join(node("BiasGelu", node("MatMul", x, up.weight.T), up.bias), x, layer.output)
    scores = node("Add", node("MatMul", x, model.classifier.weight.T), model.classifier.bias)
    shapes = {"ids": ["batch", "length"], "places": ["length"], "lengths": ["batch"]}
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in shapes.items()]
    graph = helper.make_graph(nodes, "tagger", inputs, [helper.make_tensor_value_info(scores, TensorProto.FLOAT, ["batch", "length", config.num_labels])], weights)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)])


def write_int8(model, path):
    plain = path.with_suffix(".float")
    onnx.save(fused_graph(model), str(plain), format="protobuf")
    quantize_dynamic(plain, path, weight_type=QuantType.QInt8, op_types_to_quantize=["MatMul", "Attention"], extra_options={"DefaultTensorType": TensorProto.FLOAT})
    plain.unlink()


def inputs_of(batch):
    """Turns a padded batch of transformers into the graph's inputs."""
    ids = batch["input_ids"]
    return {"ids": ids.int().numpy(), "places": torch.arange(ids.shape[1]).int().numpy(), "lengths": batch["attention_mask"].sum(1).int().numpy()}
