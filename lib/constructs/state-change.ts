import { TerraformElement } from "cdktf";
import type { Construct } from "constructs";

/**
 * An `import`, `moved` or `removed` block, for a PortableStack. CDKTF's own ways to write the first two run `terraform`
 * during synthesis, and it has none for the third.
 */
export class StateChange extends TerraformElement {
  /** Takes over an object that exists. Once it is in the state, this does nothing. */
  static adopt(scope: Construct, to: string, id: string): StateChange {
    return new StateChange(scope, "import", to, { to, id });
  }

  static move(scope: Construct, from: string, to: string): StateChange {
    return new StateChange(scope, "moved", to, { from, to });
  }

  /** Drops an object from the state and leaves it running. */
  static release(scope: Construct, from: string): StateChange {
    return new StateChange(scope, "removed", from, { from, lifecycle: { destroy: false } });
  }

  private constructor(
    scope: Construct,
    private readonly type: string,
    address: string,
    private readonly body: object,
  ) {
    super(scope, `${type} ${address}`);
  }

  override toTerraform(): Record<string, object[]> {
    return { [this.type]: [this.body] };
  }
}
