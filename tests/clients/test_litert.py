REQUIREMENTS = ["ai-edge-litert==2.4.1", "openvino==2026.5.0"]


def test_a_model_is_fully_accelerated_and_right(client):
    client("with_litert.py")
