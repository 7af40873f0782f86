"""The portfolio. A member learns log prices less the market level from the pricing features."""

from typing import Annotated

from pydantic import Field

from housesweep.pricing.members.kernel import Kernel
from housesweep.pricing.members.linear import KrigedLinear
from housesweep.pricing.members.network import Network
from housesweep.pricing.members.trees import KrigedTrees, NeighbourTrees

AnyMember = KrigedLinear | Kernel | KrigedTrees | NeighbourTrees | Network
Member = Annotated[AnyMember, Field(discriminator="name")]
MEMBERS: dict[str, type[AnyMember]] = {
    kind.model_fields["name"].default: kind
    for kind in (KrigedLinear, Kernel, KrigedTrees, NeighbourTrees, Network)
}
