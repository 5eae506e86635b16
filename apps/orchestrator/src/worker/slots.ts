import type { EngineName } from '@radioprint/engine';
import { Child } from './child.js';
import type { DevicePlace } from './devices.js';
import type { WorkerSettings } from './settings.js';

/** One large task must not slow a device down for the rest of the week. */
const REOPEN_AFTER_MS = 30 * 60 * 1000;

/** Room for one task at a time on one device. */
export class Slot {
  busy = false;
  open = true;
  private child?: Child;

  constructor(
    readonly place: DevicePlace,
    private readonly settings: WorkerSettings,
  ) {}

  isWarm(engine: EngineName): boolean {
    return this.child?.engine === engine && this.child.alive;
  }

  async childFor(engine: EngineName): Promise<Child> {
    if (this.isWarm(engine)) return this.child!;
    // The old one gives its memory back first.
    await this.endChild();
    return (this.child = new Child(engine, this.place, this.settings));
  }

  async endChild(): Promise<void> {
    await this.child?.kill();
  }
}

export class SlotPool {
  private readonly slots: Slot[];

  /** `onRoom` is called whenever a slot becomes free. */
  constructor(
    settings: WorkerSettings,
    private readonly onRoom: () => void,
  ) {
    this.slots = settings.devices.places.flatMap((place) =>
      Array.from({ length: settings.slotsPerDevice }, () => new Slot(place, settings)),
    );
  }

  get size(): number {
    return this.slots.filter((slot) => slot.open).length;
  }

  get busy(): number {
    return this.slots.filter((slot) => slot.busy).length;
  }

  get hasRoom(): boolean {
    return this.slots.some((slot) => slot.open && !slot.busy);
  }

  /** A free slot on the device with the fewest tasks, and one that has the engine loaded if there is a choice. */
  take(engine: EngineName): Slot {
    const load = new Map<DevicePlace, number>();
    for (const { place, busy } of this.slots) load.set(place, (load.get(place) ?? 0) + Number(busy));
    const cost = (slot: Slot) => 2 * load.get(slot.place)! + Number(!slot.isWarm(engine));
    const slot = this.slots
      .filter(({ open, busy }) => open && !busy)
      .reduce((best, next) => (cost(next) < cost(best) ? next : best));
    slot.busy = true;
    return slot;
  }

  give(slot: Slot): void {
    slot.busy = false;
    this.onRoom();
  }

  /** Leaves the slot's memory to the others for a while. False if it is the last on its device, which stays open. */
  close(slot: Slot): boolean {
    if (!this.slots.some((other) => other !== slot && other.open && other.place === slot.place)) return false;
    slot.open = false;
    setTimeout(() => {
      slot.open = true;
      this.onRoom();
    }, REOPEN_AFTER_MS).unref();
    return true;
  }

  async endChildren(): Promise<void> {
    await Promise.all(this.slots.map((slot) => slot.endChild()));
  }
}
