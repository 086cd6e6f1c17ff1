"""What the encoder's attention heads say of two triggers. It follows syntax, and so holds for words never seen."""

from collections.abc import Sequence

import torch

GAZE_FEATURES = 3
# A rough centre and spread for each feature.
_LOG_CENTRE, _LOG_SPREAD = -4.5, 1.5
_OVERLAP_CENTRE, _OVERLAP_SPREAD = 0.75, 0.2


def gaze_features(members: torch.Tensor, attention: Sequence[torch.Tensor]) -> torch.Tensor:
    """[tweets, causes, effects, 3 × heads]: how much each trigger attends to the other, and both to the same words.

    `members` is [tweets, events, tokens], and each layer's `attention` [tweets, heads, tokens, tokens].
    """
    members = members.unsqueeze(1)
    shares = members / members.sum(dim=3, keepdim=True).clamp_min(1)
    gaze = torch.cat([shares @ layer for layer in attention], dim=1)
    towards = ((gaze @ members.mT + 1e-4).log() - _LOG_CENTRE) / _LOG_SPREAD
    roots = (gaze + 1e-6).sqrt()
    overlap = (roots @ roots.mT - _OVERLAP_CENTRE) / _OVERLAP_SPREAD
    return torch.cat([towards, towards.mT, overlap], dim=1).permute(0, 2, 3, 1)
