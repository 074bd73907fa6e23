// The values that filled a command's slots, for lambdas.
#pragma once

#include <string>
#include <vector>

#include <wakelamp.h>

namespace esphome::wakelamp
{

class Slots
{
  public:
    explicit Slots(const wl_detection &heard) : said_(heard.slots, heard.slots + heard.slot_count)
    {
    }
    Slots() = default;

    bool has(const std::string &name) const
    {
        return find_(name) != nullptr;
    }

    // Returns `otherwise` if the slot was not said, or if its value is text.
    int number(const std::string &name, int otherwise = 0) const
    {
        const wl_slot *slot = find_(name);
        return slot && !slot->text ? slot->number : otherwise;
    }

    // Returns a number in digits, and `otherwise` if the slot was not said.
    std::string text(const std::string &name, const std::string &otherwise = "") const
    {
        const wl_slot *slot = find_(name);
        if (!slot) {
            return otherwise;
        }
        return slot->text ? slot->text : std::to_string(slot->number);
    }

  protected:
    const wl_slot *find_(const std::string &name) const
    {
        for (const wl_slot &slot : said_) {
            if (name == slot.name) {
                return &slot;
            }
        }
        return nullptr;
    }

    std::vector<wl_slot> said_; // their texts lie in the model
};

} // namespace esphome::wakelamp
