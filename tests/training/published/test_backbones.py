import cv2
import numpy as np
from matplotlib.cbook import get_sample_data

from training.backbones import BACKBONES

MILITARY_UNIFORM = 652


def test_mobilenet_has_its_imagenet_weights_and_takes_opencvs_colours():
    import keras

    photo = cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False))[:512]
    photo = cv2.resize(photo, (224, 224), interpolation=cv2.INTER_AREA)[np.newaxis]
    backbone, given = BACKBONES["mobilenet"], keras.Input((224, 224, 3))
    features = np.asarray(keras.Model(given, backbone.pooled(given))(photo))[0]
    with backbone.open_weights() as file:
        scores = file.get_tensor("classifier.weight") @ features + file.get_tensor(
            "classifier.bias"
        )
    shares = np.exp(scores) / np.exp(scores).sum()
    assert shares.argmax() == MILITARY_UNIFORM
    assert abs(shares.max() - 0.322) < 0.02  # what timm gives for this picture
