import { createHash } from 'node:crypto';
import proto from 'onnx-proto';
import { UNKNOWN, type Attributes, type Body, type Node, type Wire } from './wire.js';

const { onnx } = proto;
type GraphProto = proto.onnx.IGraphProto;
type NodeProto = proto.onnx.INodeProto;

const { FLOAT, INT32, INT64, BOOL } = onnx.TensorProto.DataType;
const ELEMENT_TYPES = { float32: FLOAT, int32: INT32, int64: INT64, bool: BOOL };
const { AttributeType } = onnx.AttributeProto;
const OUTERMOST = Infinity;

function encodeAttributes(attributes: Attributes): proto.onnx.IAttributeProto[] {
  return Object.entries(attributes).map(([name, value]) => {
    if (typeof value === 'number') return { name, type: AttributeType.INT, i: value };
    if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
    if ('float' in value) return { name, type: AttributeType.FLOAT, f: value.float };
    return { name, type: AttributeType.INTS, ints: [...value] };
  });
}

function describe(name: string, { shape, type }: Wire): proto.onnx.IValueInfoProto {
  const dim = shape.map((length) => (length === UNKNOWN ? { dimParam: 'batch' } : { dimValue: length }));
  return { name, type: { tensorType: { elemType: ELEMENT_TYPES[type], shape: { dim } } } };
}

/**
 * The nodes that `outputs` need, each after its inputs. ONNX Runtime schedules by a depth-first search that begins
 * with the input listed last. Listing the oldest last therefore makes it run nodes about as they were recorded, so that
 * a filter's gradient is taken while its layer is still in the cache.
 */
function liveNodes(outputs: readonly Wire[]): Node[] {
  // A rearrangement is recorded where it is needed, but is as old as what it rearranges.
  const birth = ({ id, operator, inputs: [{ node }] }: Node): number =>
    node && (operator === 'Reshape' || operator === 'Transpose') ? birth(node) : id;
  const makers = (wires: readonly Wire[]) =>
    wires.flatMap((wire) => wire.node ?? []).sort((a, b) => birth(a) - birth(b));
  const [opened, listed] = [new Set<Node>(), new Set<Node>()];
  for (const stack = makers(outputs); stack.length > 0;) {
    const node = stack.at(-1)!;
    if (opened.has(node)) listed.add(stack.pop()!);
    else stack.push(...makers([...node.inputs, ...(node.body?.outputs ?? [])]));
    opened.add(node);
  }
  return [...listed];
}

/** Names depend only on the graph, never on what was encoded before, so one function always gives the same bytes. */
class Encoder {
  readonly initializers: proto.onnx.ITensorProto[] = [];
  private readonly names = new Map<Wire | Node, string>();
  /** Equal constants, and equal operators on equal inputs, share one name and are written once. */
  private readonly namesByContent = new Map<string, string>();
  private readonly nodesByBody = new Map<number, NodeProto[]>();
  /** The ids of the loops on whose inputs something depends. It belongs in the innermost, which has the lowest id. */
  private readonly loops = new Map<Wire | Node, readonly number[]>();
  private readonly consumed = new Set<string>();
  private count = 0;

  constructor(inputs: Readonly<Record<string, Wire>>, nodes: readonly Node[]) {
    for (const [name, wire] of Object.entries(inputs)) this.names.set(wire, name);
    for (const { id, body } of nodes) {
      for (const wire of body?.inputs ?? []) {
        this.names.set(wire, this.freshName());
        this.loops.set(wire, [id]);
      }
    }
    for (const node of nodes) this.add(node);
  }

  /** `outputNames` replace the generated names of the outputs. */
  graph(id: number, { inputs, outputs }: Body, outputNames?: readonly string[]): GraphProto {
    const node = this.nodesOf(id);
    const taken = new Set<string>();
    const output = outputs.map((wire, i) => {
      let name = this.nameOf(wire);
      const maker = taken.has(name) ? undefined : node.find(({ output }) => output!.includes(name));
      if (
        maker &&
        outputNames &&
        !this.consumed.has(name) &&
        outputs.filter((other) => this.nameOf(other) === name).length === 1
      ) {
        // Renaming spares the copy that Identity makes.
        maker.output![wire.port!] = name = outputNames[i];
      } else if (!maker || outputNames) {
        const source = name;
        name = outputNames?.[i] ?? this.freshName();
        node.push({ name, opType: 'Identity', input: [source], output: [name] });
      }
      taken.add(name);
      return describe(name, wire);
    });
    return { name: this.freshName(), node, input: inputs.map((wire) => describe(this.nameOf(wire), wire)), output };
  }

  private add(node: Node): void {
    const input = node.inputs.map((wire) => this.nameOf(wire));
    for (const wire of [...node.inputs, ...(node.body?.outputs ?? [])])
      if (wire.node) this.consumed.add(this.nameOf(wire));
    const content = JSON.stringify([node.operator, input, node.attributes, node.outputs, node.body && node.id]);
    const used = [...node.inputs, ...(node.body?.outputs ?? [])].flatMap(
      (wire) => this.loops.get(wire.node ?? wire) ?? [],
    );
    const loops = [...new Set(used)].filter((id) => id !== node.id);
    this.loops.set(node, loops);
    const name = this.nameContent(content, (name) => {
      const attribute = encodeAttributes(node.attributes);
      if (node.body) attribute.push({ name: 'body', type: AttributeType.GRAPH, g: this.graph(node.id, node.body) });
      const dot = node.operator.lastIndexOf('.');
      this.nodesOf(Math.min(OUTERMOST, ...loops)).push({
        name,
        domain: node.operator.slice(0, Math.max(dot, 0)),
        opType: node.operator.slice(dot + 1),
        input,
        output: Array.from({ length: node.outputs }, (_, port) => `${name}_${port}`),
        attribute,
      });
    });
    this.names.set(node, name);
  }

  private nameOf(wire: Wire): string {
    if (wire.node) return `${this.names.get(wire.node)}_${wire.port}`;
    if (!wire.constant) {
      const name = this.names.get(wire);
      if (name === undefined) throw new Error('The graph uses an input that it does not declare.');
      return name;
    }
    const values = wire.type === 'int64' ? BigInt64Array.from(wire.constant, BigInt) : wire.constant;
    const rawData = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    const content = `${wire.type} ${wire.shape.join()} ${createHash('sha256').update(rawData).digest('hex')}`;
    return this.nameContent(content, (name) => {
      this.initializers.push({ name, dataType: ELEMENT_TYPES[wire.type], dims: [...wire.shape], rawData });
    });
  }

  private nameContent(content: string, write: (name: string) => void): string {
    let name = this.namesByContent.get(content);
    if (name === undefined) {
      name = this.freshName();
      this.namesByContent.set(content, name);
      write(name);
    }
    return name;
  }

  private nodesOf(body: number): NodeProto[] {
    if (!this.nodesByBody.has(body)) this.nodesByBody.set(body, []);
    return this.nodesByBody.get(body)!;
  }

  private freshName(): string {
    return `t${this.count++}`;
  }
}

/** An ONNX model (opset 18) that computes `outputs` and nothing else. */
export function encodeModel(
  inputs: Readonly<Record<string, Wire>>,
  outputs: Readonly<Record<string, Wire>>,
): Uint8Array {
  const wires = Object.values(outputs);
  const encoder = new Encoder(inputs, liveNodes(wires));
  const graph = encoder.graph(OUTERMOST, { inputs: Object.values(inputs), outputs: wires }, Object.keys(outputs));
  return onnx.ModelProto.encode({
    irVersion: 8,
    producerName: 'radioprint',
    opsetImport: [
      { domain: '', version: 18 },
      { domain: 'com.microsoft', version: 1 },
    ],
    graph: { ...graph, initializer: encoder.initializers },
  }).finish();
}
